/** The limits of bands, and what each has in use. It imports {@code platform} and below. */
package duppy.api.internal.band;
