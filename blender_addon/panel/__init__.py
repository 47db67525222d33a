"""The MSDA tab: `state` is saved, `actions` do the work, `operators` and `display` are the UI."""
