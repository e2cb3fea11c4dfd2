import t from '../support/tap.js'
import { holdsImports } from './imports-in-memory.js'

/** `app/main/com.shop.Cart` is that class's file in the source set `main` of `app`. */
const at = (name) => {
  const [, project, set, type] = /^(.*?\/)?(\w+)\/([\w.-]+)$/.exec(name)
  return `${project ?? ''}src/${set}/java/${type.replaceAll('.', '/')}.java`
}
const classes = (...names) =>
  Object.fromEntries(
    names.map((name) => {
      const [, packageName, type] = /\/([\w.]+)\.(\w+)$/.exec(name)
      return [at(name), `package ${packageName}; public class ${type} {}`]
    }),
  )
const pom = (name, rest = '') =>
  `<project><parent><groupId>com.shop</groupId><artifactId>shop</artifactId></parent><artifactId>${name}</artifactId>${rest}</project>`
const needs = (artifact, group = `\${project.groupId}`) =>
  `<dependencies><dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId></dependency></dependencies>`

t.test('every way to name a Java class counts, but none in a string or comment', async (t) => {
  const [tax, rate, pool, row] = ['tax.Tax', 'tax.Rate', 'db.Pool', 'db.Row'].map((name) =>
    at(`main/com.shop.${name}`),
  )
  await holdsImports(t, {
    'pom.xml': pom('shop', needs('sdk', 'com.shop.sdk')),
    ...classes(
      ...'tax.Tax tax.Rate db.Pool db.Row db.Unused db.Line cart.Line cart.Row cart.URL cart.Inner web.Page mail.Mail'
        .split(' ')
        .map((name) => `main/com.shop.${name}`),
      'test/com.shop.cart.Fake',
    ),
    [at('main/com.shop.cart.Two')]: 'package com.shop.cart; class Two {} record Second() {}',
    'src/main/java/com/shop/misplaced/Far.java': 'package com.shop.far; public class Far {}',
    'src/main/kotlin/k/Things.kt': 'package com.shop.k\n\ndata class Thing(val a: Int)',
    'src/main/proto/order.proto': 'option java_package = "com.shop.api";\nmessage Order {}',
    [at('main/com.shop.cart.Cart')]: [
      ['package com.shop.cart;'],
      ['import com.shop.tax.Tax.Nested;', tax],
      ['import static com.shop.tax.Rate.HIGH;', rate],
      ['import static com.shop.tax.Rate.*;', rate],
      ['import com.shop.db.Row;', row],
      ['import com.shop.db.*;', pool],
      ['import com.shop.web.*;', at('main/com.shop.web.Page')],
      ['import com.shop.f\\u0061r.Far;', 'src/main/java/com/shop/misplaced/Far.java'],
      ['import com.shop.k.Thing;', 'src/main/kotlin/k/Things.kt'],
      ['import com.shop.api.OrderOrBuilder;', 'src/main/proto/order.proto'],
      ['import java.util.*; import org.slf4j.Logger;', '<java.util>', '<org.slf4j>'],
      ['import com.shop.sdk.Client;', '<com.shop.sdk>'],
      ['import com.shop.tax.Gone;', 'not_found'],
      ['/** {@link com.shop.mail.Mail} */ class Cart {'],
      ['  String a = "com.shop.mail.Mail" + \'"\' + """'],
      ['    com.shop.mail.Mail \\""" Line \\\\""";'],
      ['  Pool pool; Row row; Inner inner; Fake fake; class Inner {} int URL = config.app.PORT;'],
      ['  List<Line> lines;', at('main/com.shop.cart.Line')],
      ['  Second second;', at('main/com.shop.cart.Two')],
      ['  Object b = com.shop.mail.Mail.class;', at('main/com.shop.mail.Mail')],
      ['  Object c = new java.io.File(a);', '<java.io>'],
      ['}'],
    ],
    [at('test/com.shop.cart.CartTest')]: [
      ['package com.shop.cart;'],
      ['class CartTest extends Fake {}', `${at('test/com.shop.cart.Fake')} (test)`],
    ],
    'src/test/resources/Input.java': [['import com.shop.gone.Gone;']],
  })
})

// verifies: scenario.spec.drift-workspaces
t.test('of several classes with one name, the one on the class path counts', async (t) => {
  const twins = classes('one/main/com.shop.Twin', 'libs/two-b/main/com.shop.Twin')
  const user = (target) => [['package com.shop.app;'], ['import com.shop.Twin;', target]]
  const [one, two] = Object.keys(twins)
  await holdsImports(t, {
    ...twins,
    'pom.xml': '<project><groupId>com.shop</groupId><artifactId>shop</artifactId></project>',
    'one/pom.xml': pom('one'),
    'libs/two-b/pom.xml': pom('two'),
    'mid/pom.xml': pom('mid', needs('two')),
    'a/pom.xml': pom('a', `${needs('mid')}<!-- ${needs('one')} -->`),
    'b/pom.xml': pom('b', `<dependencyManagement>${needs('one')}</dependencyManagement>`),
    [at('a/main/com.shop.app.A')]: user(two),
    [at('b/main/com.shop.app.B')]: user('ambiguous'),
    [at('one/main/com.shop.app.C')]: user(one),
    'one/src/main/java/module-info.java': 'open module shop.one { exports com.shop; }',
    'b/src/main/java/module-info.java': [
      ['module shop.b {'],
      [
        '  requires transitive shop.one; requires java.sql;',
        'one/src/main/java/module-info.java',
        '<java.sql>',
      ],
      [
        '  provides com.shop.app.C with com.shop.app.B;',
        at('one/main/com.shop.app.C'),
        at('b/main/com.shop.app.B'),
      ],
      ['}'],
    ],
  })
  await holdsImports(t, {
    ...twins,
    'settings.gradle': `include 'a', 'b',\n ':first', 'libs:two-b'\nproject(':first').projectDir = file('one')`,
    'a/build.gradle': "dependencies { api project(path: ':first') /* project(':libs:two-b') */ }",
    'b/b.gradle.kts': 'dependencies { implementation(projects.libs.twoB) }',
    [at('a/main/com.shop.app.A')]: user(one),
    [at('b/main/com.shop.app.B')]: user(two),
  })
})

t.test('a missing class counts as generated only where the build has a generator', async (t) => {
  const cart = at('main/com.shop.cart.Cart')
  const holds = (script, [derived, beside, apart]) =>
    holdsImports(t, {
      'build.gradle': script,
      ...classes('main/com.shop.cart.Cart'),
      [at('main/com.shop.App')]: [
        ['package com.shop;'],
        ['import com.shop.cart.QCart;', derived],
        ['import com.shop.cart.Tables;', beside],
        ['import com.shop.api.Order;', apart],
      ],
    })
  await holds('// jooq', ['not_found', 'not_found', 'not_found'])
  await holds("annotationProcessor 'com.querydsl:querydsl-apt'", [cart, 'generated', 'not_found'])
  await holds("plugins { id 'nu.studer.jooq' }", [cart, 'generated', 'generated'])
})

t.test('a pom.xml that cannot be read gets a note, and imports are still followed', async (t) => {
  const notes = await holdsImports(t, {
    'pom.xml': '<project><dependencies></project>',
    ...classes('main/com.shop.Cart'),
    [at('main/com.shop.App')]: [
      ['import com.shop.Cart;', at('main/com.shop.Cart')],
      ['import com.shop.Gone;', 'not_found'],
    ],
  })
  t.match(notes, [{ path: 'pom.xml', message: /cannot be read/ }])
})
