"""What the HTML report holds beyond a result: every case, and the cases behind each figure."""
