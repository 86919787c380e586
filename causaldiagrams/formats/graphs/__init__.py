"""Files of graphs: dagitty, DOT and GML."""
