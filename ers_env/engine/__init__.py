"""Tables, and the policies seated at them: what every environment and command plays on."""
