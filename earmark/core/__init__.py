"""Tools that all layers use: errors, records, plug-ins, parallel work and storage."""
