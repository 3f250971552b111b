project:
  output-dir: _docs

website:
  title: "uchoo_nb"
  site-url: "/"
  description: "A decision tree that learns from weights and distributions, and knows when not to answer"
  repo-branch: main
  repo-url: ""

format-links:
  - html
  - format: commonmark
    text: Markdown
