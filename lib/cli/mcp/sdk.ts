/** All that we use of the MCP SDK. The build makes one shared chunk of this file. */

export { Server } from '@modelcontextprotocol/sdk/server/index.js'
export type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
export {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  InitializeRequestSchema,
  JSONRPCMessageSchema,
  ListToolsRequestSchema,
  McpError,
  RootsListChangedNotificationSchema,
  type Tool as ToolListing,
} from '@modelcontextprotocol/sdk/types.js'
