"""What is drawn: the sidebar and the viewport's overlay."""
