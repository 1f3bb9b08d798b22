/**
 * The shop's page, which compares one flood with Duppy and without. Until a flood is started, it
 * has no thread, no process and no part in the shop's other routes.
 */
@NullMarked
package duppy.web.demo;

import org.jspecify.annotations.NullMarked;
