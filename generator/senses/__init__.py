"""Dividing a theme's pages by what its keywords mean in them."""
