/**
 * What the engine asks of the machine and the JVM: time, threads, sleep and pollers. Any thread
 * uses it. It imports {@code support}.
 */
package duppy.api.internal.platform;
