"""The deep-IRS network, its training and its export; the only user of torch."""
