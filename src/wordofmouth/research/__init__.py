"""DSTC11 Track 5: the papers' systems, and the track's scores and reports."""
