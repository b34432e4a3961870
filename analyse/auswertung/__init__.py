"""From runs to result objects. All computing ends here; the renderers only arrange."""
