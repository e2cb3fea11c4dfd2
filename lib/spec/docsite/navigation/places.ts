import type { Item, Tab } from './tabs.ts'

/** Where a page is in the navigation. */
export interface Place {
  tab: Tab
  item: Item
  parent?: Place
  /** The list that holds the item, and its position there. */
  siblings: Item[]
  index: number
}

/** By the path of the page. A folder without a front page leads to its first page, whose place is the deeper one. */
export function findPlaces(tabs: Tab[]): Map<string, Place> {
  const places = new Map<string, Place>()
  const add = (tab: Tab, siblings: Item[], parent?: Place) => {
    for (const [index, item] of siblings.entries()) {
      if (item.promise) continue
      const place = { tab, item, parent, siblings, index }
      places.set(item.path, place)
      add(tab, item.items, place)
    }
  }
  for (const tab of tabs) {
    for (const siblings of [[tab.contents], tab.overviews, tab.items]) add(tab, siblings)
  }
  return places
}
