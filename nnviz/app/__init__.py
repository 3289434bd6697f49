"""The Streamlit dashboard. No other package imports Streamlit.

Each rerun, `main` reads the visitor's `State`, draws the sidebar, and calls one view's
`show(page)`.

- `state.params` holds, as text, all that a link holds: the data, the settings, the page and view
  options such as the row. Read one with `state.get`; write with `state.change`, in a callback.
  A new view option's name goes in `params.VIEWS`.
- `widgets` has controls bound to a parameter, and `chart`, `table` and `download`.
- `page.run` is the run on show. `page.cached` keeps anything worked out from it, and queues heavy
  work.
- `state.keep(run)` puts trained, edited or imported weights on show, on every page. Changing a
  setting sets them aside, and never discards them.
- Streamlit renders most text as Markdown, so users' text goes through `text.literal`.
- A view raises InputError for bad input, and `main` shows the message.

What visitors have in common is in `host`: the `cache`, the queue of `jobs`, the budget of `memory`
and the store for `shares`. `server` changes the defaults of Streamlit that would work against them.
"""
