# The site's settings. Quarto reads them through the link nbs/_quarto.yml, so paths start in nbs/.
project:
  type: website

format:
  html:
    # The default theme and MathML need nothing from the network.
    theme:
      light: [default, theme/site.scss]
      dark: [default, theme/site.scss, theme/dark.scss]
    respect-user-color-scheme: true
    html-math-method: mathml
    highlight-style: a11y
    toc: true
    format-links: false
    grid:
      sidebar-width: 270px
      body-width: 900px
      margin-width: 210px

filters: [theme/readme.lua]

website:
  favicon: theme/icon.svg
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 2

metadata-files: [nbdev.yml, sidebar.yml]
