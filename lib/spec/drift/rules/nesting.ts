import { ancestorsOf, type SpecModule, type Specs } from '../../load/model.ts'

const lines = new WeakMap<SpecModule, SpecModule[]>()

/** The Module and those around it, innermost first. */
export function withAncestors(specs: Specs, module: SpecModule): SpecModule[] {
  const line = lines.get(module) ?? [
    module,
    ...ancestorsOf(specs, module.id).flatMap((id) => specs.modules.get(id) ?? []),
  ]
  lines.set(module, line)
  return line
}

/** Whether `module` is the Module `id`, or lies inside it. */
export function isWithinModule(specs: Specs, module: SpecModule, id: string): boolean {
  return withAncestors(specs, module).some((each) => each.id === id)
}
