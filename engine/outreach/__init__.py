"""Reminding many patients of one routine gap: who may be contacted, how, and in what words."""
