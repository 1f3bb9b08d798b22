/**
 * A worker's poller. Any thread registers with it; its worker polls it, or a thread that stands in.
 * It imports {@code platform} and below.
 */
package duppy.api.internal.poll;
