"""What every other package uses: errors, files, images, progress and stored models."""
