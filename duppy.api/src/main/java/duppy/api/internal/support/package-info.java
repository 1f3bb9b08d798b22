/**
 * Small tools that know nothing of scheduling. Any thread uses them. It imports no other package.
 */
package duppy.api.internal.support;
