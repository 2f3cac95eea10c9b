"""Model-labelled frames, held within what people annotated: syntax trees and events."""
