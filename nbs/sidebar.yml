website:
  sidebar:
    contents:
      - text: Start here
        href: index.ipynb
      - section: Tutorials
        contents: tutorials/*.ipynb
      - section: Reference
        contents: reference/*.ipynb
      - section: The source
        contents:
          - section: The package
            contents: 00_package/*.ipynb
          - section: Events
            contents: 01_data/*.ipynb
          - section: Files
            contents: 02_files/*.ipynb
          - section: Metrics
            contents: 03_metrics/*.ipynb
          - section: The tree's engine
            contents: 04_tree/*.ipynb
          - section: The model
            contents: 05_model/*/*.ipynb
          - section: Experiments
            contents: 06_experiments/*.ipynb
          - section: Plots
            contents: 07_plots/*.ipynb
          - section: Widgets
            contents: 08_widgets/*.ipynb
          - section: The report
            contents: 09_report/*.ipynb
          - section: The command line
            contents: 10_cli/*.ipynb
          - section: This site
            contents: 11_site/*.ipynb
