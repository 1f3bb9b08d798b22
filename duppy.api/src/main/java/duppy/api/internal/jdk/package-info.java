/** All that depends on the internals of the JDK. Any thread uses it. It imports {@code support}. */
package duppy.api.internal.jdk;
