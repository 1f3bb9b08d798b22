/** A {@link duppy.jdbc.RankedDataSource} lends a JDBC pool's connections by rank. */
@NullMarked
package duppy.jdbc;

import org.jspecify.annotations.NullMarked;
