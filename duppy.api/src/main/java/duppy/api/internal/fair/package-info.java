/**
 * The order of waiters whose flows share by time. Nothing here has a thread, a lock or a clock, so
 * its user guards it. It imports {@code support}.
 */
package duppy.api.internal.fair;
