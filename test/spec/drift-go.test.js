import t from '../support/tap.js'
import { holdsImports } from './imports-in-memory.js'

// verifies: scenario.spec.drift-workspaces
t.test('a Go import leads to the folder that the go tool would build', async (t) => {
  await holdsImports(t, {
    'go.work':
      'go 1.22\nuse (\n\t./app // the program\n\t"./api/v2"\n)\nreplace x.io/w => ./forks/w',
    'app/go.mod': `module x.io/app // ours
require (
  x.io/lib v1.0.0
  x.io/published v1.0.0
  x.io/app/plugin v1.0.0
  x.io/away v1.0.0
  x.io/w v1.0.0
  github.com/pkg/errors v0.9.1 // indirect
)
replace x.io/lib v1.0.0 => ../lib
replace (
  x.io/published v0.1.0 => ../published
  x.io/away => ../../away
)`,
    'api/v2/go.mod': 'module "x.io/api/v2"',
    'lib/go.mod': 'module x.io/other-name',
    'published/go.mod': 'module x.io/published',
    'forks/w/go.mod': 'module x.io/w',
    'new/go.mod': 'module x.io/new',
    'sample/go.mod': 'module log',
    ...Object.fromEntries(
      'api/v2/a lib/deep/a published/a forks/w/a new/a sample/a app/store/a app/only/a_test app/x/vendor/y/a'
        .split(' ')
        .map((name) => [`${name}.go`, 'package a']),
    ),
    'app/static/a.css': '',
    'app/main.go': [
      ['//go:build windows && cgo'],
      ['// import "x.io/new"'],
      ['package main; import "log"', '<log>'],
      ['/* #include <a.h> */ import "C"'],
      ['import ('],
      ['  . "x.io/app/store"; _ `x.io/api/v2` // "x.io/new"', 'app/store/', 'api/v2/'],
      ['  deep "x.io/lib/deep"', 'lib/deep/'],
      ['  "x.io/w"', 'forks/w/'],
      ['  "x.io/n\\x65w"', 'new/'],
      ['  "x.io/app/x/vendor/y"', 'app/x/vendor/y/'],
      ['  "x.io/published"', '<x.io/published>'],
      ['  "x.io/away/a"', '<x.io/away>'],
      ['  "x.io/app/plugin/a"', '<x.io/app/plugin>'],
      ['  "x.io/api"', '<x.io/api>'],
      ['  "x.io/application"', '<x.io/application>'],
      ['  "github.com/pkg/errors/sub"', '<github.com/pkg/errors>'],
      ['  "x.io/app/gone"', 'not_found'],
      ['  "x.io/app/only"', 'not_found'],
      [')'],
      ['//go:embed all:static "static/*.css"', 'app/static/a.css', 'app/static/a.css'],
      ['//go:embed dist', 'not_found'],
      ['var text = `'],
      ['import "x.io/new"'],
      ['//go:embed static`'],
    ],
    'app/store/a_test.go': [['package a_test'], ['import "x.io/app/store"', 'app/store/ (test)']],
    'app/store/testdata/a.go': [['package a; import "x.io/app/gone"']],
    'app/_draft.go': [['package main; import "x.io/app/gone"']],
    'app/vendor/github.com/pkg/errors/a.go': [['package errors; import "x.io/app/store"']],
  })
})

t.test('where Modules divide a Go package, each use leads to the file with the name', async (t) => {
  const files = {
    'go.mod': 'module shop',
    'core/cart.go': 'package core\ntype (\n\tCart struct{ tax int }\n\tline int\n)',
    'core/tax.go': 'package core\nconst a, Rate = 1, 2\nfunc tax() {}\nfunc (Cart) Due() {}',
    'core/order.go': [
      ['package core'],
      ['type order struct { tax int }'],
      ['func (o order) Rate(a int) { tax := o.tax; use(tax, a, order{tax: 1}) }'],
      ['func total(lines []line) {}', 'core/cart.go'],
    ],
    'core/bill.go': [['package core'], ['var due = 2 * Rate // Cart', 'core/tax.go']],
    'cmd/a.go': [['package main'], ['import c "shop/core"', 'core/tax.go'], ['var x = c.Rate']],
    'cmd/b.go': [['package main'], ['import "shop/core"', 'core/cart.go'], ['var y core.Cart']],
  }
  await holdsImports(t, files, (path) => path.replace(/^cmd.*/, 'cmd'))
})

t.test(
  'without a go.mod, an import that may be of the project is not taken as external',
  async (t) => {
    const notes = await holdsImports(t, {
      'store/a.go': 'package store',
      'broken/go.mod': 'modul x',
      'broken/a.go': [['package a; import "fmt"', '<fmt>']],
      'main.go': [
        ['package main'],
        ['import "x.io/shop/store"', 'ambiguous'],
        ['import "./store"', 'store/'],
      ],
    })
    t.match(notes, [{ path: 'broken/go.mod', message: /no "module" line/ }])
  },
)
