package duppy.benchmarks.sockets;

import duppy.benchmarks.tick.TickLog;
import duppy.benchmarks.tick.Ticker;

/** A server that can run a tick on the threads that serve its connections. */
interface TickingServer extends Server {
  Ticker tick(TickLog log);
}
