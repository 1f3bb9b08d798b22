/** A Jakarta Servlet filter that lets each request in through the gate of its priority. */
package duppy.servlet;
