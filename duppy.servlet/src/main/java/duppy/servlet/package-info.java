/** A Jakarta Servlet filter for a container that runs requests on ranked threads. */
package duppy.servlet;
