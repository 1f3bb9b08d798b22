/**
 * Channel readiness on the JDK's selectors. One thread at a time polls, and any thread may add or
 * remove a watcher. It imports no other package of this module.
 */
package duppy.io.nio.internal.poll;
