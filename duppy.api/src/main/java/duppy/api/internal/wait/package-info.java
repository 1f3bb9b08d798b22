/**
 * One wait for several events, with one outcome. Its owner registers, arms and closes it; any
 * thread ends it. It imports {@code ivar} and below.
 */
package duppy.api.internal.wait;
