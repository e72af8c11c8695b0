"""A package, so that its tests share one console and one browser, which end before other tests begin."""
