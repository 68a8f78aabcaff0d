-- Counts the ways to place seven queens, ROUNDS times over: script queens.lua [ROUNDS]
local size = 7

local function is_safe(columns, row, column)
  for earlier = 1, row - 1 do
    local other = columns[earlier]
    if other == column or other - column == row - earlier or column - other == row - earlier then
      return false
    end
  end
  return true
end

local function place(columns, row)
  if row > size then
    return 1
  end
  local ways = 0
  for column = 1, size do
    if is_safe(columns, row, column) then
      columns[row] = column
      ways = ways + place(columns, row + 1)
    end
  end
  return ways
end

local ways = 0
for _ = 1, tonumber(... or 1) do
  ways = place({}, 1)
end
print(ways .. " ways")
