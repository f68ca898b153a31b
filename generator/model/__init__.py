"""The frozen records that pass from one step of a build to the next."""
