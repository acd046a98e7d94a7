"""The paper's tables and figures for any race, with baselines and a verdict."""
