/**
 * What the engine and Duppy's other modules ask of each other. It holds interfaces alone, each of
 * which says which threads call it, and imports no other internal package.
 */
package duppy.api.internal.library;
