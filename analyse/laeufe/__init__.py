"""The one loader: from files to runs, with tables of their answers, rounds and cases."""
