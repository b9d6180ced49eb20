"""What a request looks like to the person who must judge it: what is read is what runs."""
