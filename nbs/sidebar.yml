website:
  sidebar:
    contents:
      - text: Start here
        href: index.ipynb
      - section: The method
        contents: chapters/*.ipynb
      - section: Tutorials
        contents: tutorials/*.ipynb
      - section: Reference
        contents: reference/*.ipynb
      - section: Functions and classes
        contents:
          - section: uchoo_nb
            contents: api/uchoo_nb/*.markdown
          - section: uchoo_nb.metrics
            contents: api/metrics/*.markdown
          - section: uchoo_nb.plots
            contents: api/plots/*.markdown
          - section: uchoo_nb.widgets
            contents: api/widgets/*.markdown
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
          - section: "The engine: the method"
            contents: 04_tree/[012]*.ipynb
          - section: "The engine: speed"
            contents: 04_tree/[3-9]*.ipynb
          - section: The model
            contents:
              - section: The estimator
                contents: 05_model/1_estimator/*.ipynb
              - section: Text and SQL
                contents: 05_model/2_export/*.ipynb
              - section: Model files
                contents: 05_model/3_storage/*.ipynb
              - section: An expert's rules
                contents: 05_model/4_rules/*.ipynb
              - section: Refinement
                contents: 05_model/5_refinement/*.ipynb
              - section: Summaries
                contents: 05_model/6_summaries/*.ipynb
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
