"""What is kept about patients beside their charts and cards."""
