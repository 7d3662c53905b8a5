"""The deep-IRS network, its training and its export. Only `network` imports torch."""
