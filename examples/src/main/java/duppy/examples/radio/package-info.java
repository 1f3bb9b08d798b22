/**
 * A small Icecast-style server. Read it in this order: {@code Priorities}, {@code Station}, {@code
 * Tone}, {@code Mount}. Then {@code Parser} leads to the formats. The rest is HTTP and the command
 * line.
 */
package duppy.examples.radio;
