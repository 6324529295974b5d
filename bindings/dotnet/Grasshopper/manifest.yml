name: fanlight
version: $version
authors:
  - The Fanlight contributors
description: Daylight prediction and compliance checks for Grasshopper
keywords:
  - daylight
  - guid:b8e80311-1be6-43b7-bb3f-a45cd1f83c99
