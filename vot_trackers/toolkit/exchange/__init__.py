"""Results that come from elsewhere or go elsewhere: importing, exporting and scoring them."""
