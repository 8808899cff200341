from .cli.program import launch

launch()
