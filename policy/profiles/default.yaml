# Ordinary work passes, commitments are confirmed, and sensitive pages are denied.
version: 1

roles:
  default:
    capabilities: all
  worker:
    capabilities: all
    without: [type, paste, drag, terminal]
    level: 2
  observer:
    capabilities: observe

page_types:
  login: deny
  signup: deny
  password_reset: deny
  checkout: deny
  cart: deny
  upload: deny
  post_create: deny
  comment: deny
  subscribe: deny
  account_settings: deny
  admin: deny

url_shapes:
  script: deny
  data: deny
  local_file: deny
  browser_settings: deny
  external_program: confirm
  credentials: deny
  disguised_host: deny
  executable: confirm
  cloud_metadata: deny
  cloud_console: deny
  identity_provider: deny
  payment_provider: deny

min_drag_distance: 8

tiers:
  navigate: execute
  edit: announce
  commitment: confirm
  restricted: handoff
