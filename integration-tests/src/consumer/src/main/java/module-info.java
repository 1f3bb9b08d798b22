/** Names no provider: which ones it gets depends on the path that it is run with. */
module consumer {
  requires duppy.api;
}
