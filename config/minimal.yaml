# The least that mcring needs. It listens on 127.0.0.1:11211, with its admin port on 127.0.0.1:9150.
# Add or remove a line and save: the running proxy takes the change within a second.
backends:
  - 10.0.0.1:11211
  - 10.0.0.2:11211
  - 10.0.0.3:11211
