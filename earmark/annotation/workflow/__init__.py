"""Where each item stands under the review policy, and who can do its next step."""
