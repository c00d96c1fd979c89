"""All that is known of what older versions stored. Each format is migrated as it is read."""
