import t from '../support/tap.js'
import { holdsImports } from './imports-in-memory.js'

const crate = (name, rest = '') => `[package]\nname = "${name}"\nedition = "2021"\n${rest}`

t.test('a Rust path leads to the file of the last module in it', async (t) => {
  const [net, tcp, db] = ['src/net.rs', 'src/net/tcp.rs', 'src/db/mod.rs']
  await holdsImports(t, {
    'Cargo.toml': crate('shop', '[dependencies]\nlog = "1"\nserde-json = "1"'),
    'README.md': '',
    [net]: 'pub mod tcp; pub use self::tcp::Stream; use crate::db::Pool; pub fn open() {}',
    [tcp]: 'pub struct Stream; pub fn bind() {}',
    [db]: 'pub struct Pool; pub fn log() {} pub fn open() {}',
    'src/macros.rs':
      'macro_rules! retry { () => {} } #[macro_export] macro_rules! shout { () => {} }',
    'src/sys/linux.rs': 'mod inner;',
    'src/sys/inner.rs': [['use super::super::db::Pool;', db]],
    ...Object.fromEntries(
      ['unix', 'other', 'type', 'outer/deep', 'sys/win', 'os'].map((it) => [`src/${it}.rs`, '']),
    ),
    'src/lib.rs': [
      ['#![doc = include_str!("../README.md")]', 'README.md'],
      ['#[macro_use] mod macros;', 'src/macros.rs'],
      ['pub mod net; pub(crate) mod db;', net, db],
      ['mod r#type;', 'src/type.rs'],
      ['#[path = "sys/linux.rs"] mod sys;', 'src/sys/linux.rs'],
      ['#[cfg_attr(windows, path = "sys/win.rs")] mod os;', 'src/sys/win.rs', 'src/os.rs'],
      ['cfg_if::cfg_if! { if #[cfg(unix)] { mod unix; }', 'src/unix.rs'],
      ['  else { mod other; } }', 'src/other.rs'],
      ['mod outer { mod deep; }', 'src/outer/deep.rs'],
      ['mod gone;', 'not_found'],
      ['mod uses; mod paths; mod globs;', 'src/uses.rs', 'src/paths.rs', 'src/globs.rs'],
      ['#[cfg(test)] mod checks;', 'src/checks.rs (test)'],
      ['include!("table.rs");', 'src/table.rs'],
      ['include!(concat!(env!("OUT_DIR"), "/x.rs"));', 'generated'],
      [
        'const A: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md"));',
        'README.md',
      ],
      ['include!(env!("OTHER"));', 'computed'],
    ],
    'src/table.rs': [['const B: db::Pool = 1;', db]],
    'src/checks.rs': [['use crate::db::Pool;', `${db} (test)`]],
    'src/uses.rs': [
      ['use crate::{'],
      ['    net::{self, tcp::*},', net, tcp],
      ['    db::Pool as P,', db],
      ['};'],
      ['use crate::net::Stream; // a re-export is part of the interface', net],
      ['use crate::net::Pool; // a private one is not', db],
      ['use super::db::{log};', db],
      ['use ::std::{io, fmt};', '<std>'],
      ['use serde_json::json;', '<serde-json>'],
      ['use crate::net::udp::Socket;', 'not_found'],
      ['use crate::shout;', 'src/lib.rs'],
      ['enum E { A } use E::*;'],
      ['fn f() { log::info!("{}", u8::MAX) }', '<log>'],
      ['fn g() { retry!() }', 'src/macros.rs'],
    ],
    'src/paths.rs': [
      ['/// use crate::db::Pool;'],
      ['/* /* */ crate::db::open() */ const S: &str = r#"" crate::db::open()"#;'],
      ["fn f<'a>(c: &'a char) { *c == '\"'; quote! { crate::db::open() }; }"],
      ['pub(in crate::db) fn g() { <u8 as T>::db::open(); }'],
      ['#[cfg(all(test, unix))] fn h<A, B>() { crate::db::open() }', `${db} (test)`],
      ['#[test] fn i() { crate::net::tcp::bind() }', `${tcp} (test)`],
      ['#[cfg(any(test, unix))] fn j() { vec![super::db::open()]; }', db],
      ['fn k() { use crate::net as n;', net],
      ['    n::tcp::bind() }', tcp],
      ['#[cfg(test)] mod tests {'],
      ['    use super::super::r#type;', 'src/type.rs (test)'],
      ['}'],
      ['macro_rules! m { () => { $crate::os::x!() } }', 'not_found'],
    ],
    'src/globs.rs': [
      ['use super::*;', 'src/lib.rs'],
      ['fn f() { net::tcp::bind() }', tcp],
    ],
    'src/new.rs': [['use crate::db::Pool;', db]],
    'src/bin/tool/main.rs': [['mod db; use shop::db::Pool;', 'src/bin/tool/db.rs', db]],
    'src/bin/tool/db.rs': [['use crate::net;', 'not_found']],
    'tests/a.rs': [['mod common; use shop::net;', 'tests/common/mod.rs (test)', `${net} (test)`]],
    'tests/common/mod.rs': [['fn f() { shop::db::open() }', `${db} (test)`]],
    'tests/ui/broken.rs': [['use crate::gone::X;']],
  })
})

// verifies: scenario.spec.drift-workspaces
t.test('a crate is the one that Cargo.toml means', async (t) => {
  const library = (folder, name, rest) => ({
    [`${folder}/Cargo.toml`]: crate(name, rest),
    [`${folder}/src/lib.rs`]: 'pub struct X;',
  })
  await holdsImports(t, {
    'Cargo.toml': `[workspace]\nmembers = ["*"]
[workspace.dependencies]\nbase = { package = "shop-core", path = "core" }
top = { path = "" }
[package]
name = "top"
[patch.crates-io]\npatched = { path = "patched" }`,
    'src/lib.rs': 'mod log {}',
    ...library('core', 'shop-core'),
    ...library('log', 'log'),
    ...library('patched', 'patched'),
    ...library('unlisted', 'not-yet'),
    'odd/Cargo.toml': crate('odd', '[lib]\nname = "even"\npath = "root.rs"'),
    'odd/root.rs': 'pub mod inner;',
    'odd/inner.rs': '',
    'app/Cargo.toml': crate(
      'app',
      `[dependencies]\nbase.workspace = true\ntop.workspace = true\nlog = "1"\npatched = "1"\ntls = { package = "openssl" }
[target.'cfg(unix)'.dev-dependencies]\nodd = { path = "../odd" }
[[test]]\nname = "all"\npath = "checks/all.rs"`,
    ),
    'app/src/main.rs': [
      ['use base::X;', 'core/src/lib.rs'],
      ['use top::*; use log::Level;', 'src/lib.rs', '<log>'],
      ['use log::X as Y;', '<log>'],
      ['use tls::Ssl;', '<openssl>'],
      ['#[derive(patched::X)] struct S;', 'patched/src/lib.rs'],
      ['extern crate even as e;', 'odd/root.rs'],
      ['use e::inner;', 'odd/inner.rs'],
      ['use not_yet::X as Z;', 'unlisted/src/lib.rs'],
      ['#[path = "../../shared/x.rs"] mod x;', 'shared/x.rs'],
    ],
    'shared/x.rs': [['use crate::S;', 'app/src/main.rs']],
    'app/checks/all.rs': [['use base::X;', 'core/src/lib.rs (test)']],
    'old/Cargo.toml': '[package]\nname = "old"',
    'old/src/lib.rs': 'mod a; mod b;',
    'old/src/a.rs': [['use b::B;', 'old/src/b.rs']],
    'old/src/b.rs': 'pub struct B;',
    'vendor/v/Cargo.toml': crate('v'),
    'vendor/v/.cargo-checksum.json': '{}',
    'vendor/v/src/lib.rs': [['mod gone;']],
  })
})

t.test('modules and globs that lead to each other come to an end', async (t) => {
  await holdsImports(t, {
    'Cargo.toml': crate('shop'),
    'src/lib.rs': [['#[path = "lib.rs"] mod a; include!("lib.rs"); mod b;', 'src/b.rs']],
    'src/b.rs': [
      [
        'use self::c::*; mod c { pub use super::*; use x as y; use y as x; } use c::z;',
        '<x>',
        '<y>',
      ],
    ],
  })
})

t.test('a name is found among many modules that all take each other by glob', async (t) => {
  const names = Array.from({ length: 30 }, (_, index) => `m${index}`)
  await holdsImports(t, {
    'Cargo.toml': crate('shop'),
    'src/lib.rs': `mod user; ${names.map((it) => `mod ${it}; use ${it}::*;`).join(' ')}`,
    ...Object.fromEntries(names.map((name) => [`src/${name}.rs`, 'pub use crate::*;'])),
    'src/m29.rs': 'pub mod deep;',
    'src/m29/deep.rs': 'pub fn run() {}',
    'src/user.rs': [
      ['use crate::*;', 'src/lib.rs'],
      ['use shop::m29::deep as own;', 'src/m29/deep.rs'],
      ['use rand::Rng;', '<rand>'],
    ],
  })
})
