"""Commands for the rules, their settings and the guidance behind them."""
