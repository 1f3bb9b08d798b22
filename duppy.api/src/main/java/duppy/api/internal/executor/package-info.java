/**
 * What other libraries are given: executors and {@code SchedulerSupport}. Any thread uses them. It
 * imports {@code computation} and below.
 */
package duppy.api.internal.executor;
