"""What a .blend file and the preferences keep."""
